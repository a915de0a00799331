--!strict
-- A busy feature: it moves swarms of sparks, and draws one decal around each swarm.

local SWARMS = 25

return {
	settings = { sparks = { type = "int", default = SWARMS, min = SWARMS } },
	render = function(ctx: Context)
		local time: number, sparks: number = ctx.time, ctx.settings.sparks // SWARMS
		for swarm = 1, SWARMS do
			local left: number, right: number = math.huge, -math.huge
			local bottom: number, top: number = math.huge, -math.huge
			for spark = 1, sparks do
				local x = 6 * math.cos(swarm + time) + math.noise(spark * 0.37, swarm, time)
				local y = 6 * math.sin(swarm + time) + math.noise(swarm, spark * 0.37, time)
				left = math.min(left, x)
				right = math.max(right, x)
				bottom = math.min(bottom, y)
				top = math.max(top, y)
			end
			ctx.enqueue {
				kind = "fragment",
				shader = "decal",
				phase = "afterOpaque",
				properties = { color = { swarm / SWARMS, top - bottom, right - left, 0.1 } },
				outputs = { { target = "@scene.shaded", blend = "alpha" } },
				bounds = { min = { left, bottom, -10.1 }, max = { right, top, -9.9 } },
			}
		end
	end,
}
