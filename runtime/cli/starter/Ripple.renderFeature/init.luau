--!strict
-- Rings of light that spread over whatever lies near a point.

local HEIGHT = 0.1

local settings: { [string]: Setting } = {
	center = { type = "vec3", description = "Where the rings start" },
	color = { type = "color", default = { 0.1, 0.7, 1 } },
	radius = { type = "float", default = 1.4, min = 0.1, max = 4 },
	rings = { type = "int", default = 4, min = 1, max = 12 },
	strength = { type = "float", default = 2, min = 0, max = 5, description = "At 0 the pass is idle" },
}

local function render(ctx: Context)
	local center: { number } = ctx.settings.center
	local radius: number = ctx.settings.radius
	ctx.enqueue {
		kind = "fragment",
		phase = "afterOpaque",
		shader = "ripple",
		inputs = { depth = "@scene.depth" },
		outputs = { { target = "@scene.shaded", blend = "additive" } },
		properties = {
			center = center,
			radius = radius,
			height = HEIGHT,
			rings = ctx.settings.rings,
			phase = ctx.time * 0.6 % 1,
			color = ctx.settings.color,
			strength = ctx.settings.strength,
		},
		-- Only pixels that can see this box are shaded. Press S in the window to see them.
		bounds = {
			min = { center[1] - radius, center[2] - HEIGHT, center[3] - radius },
			max = { center[1] + radius, center[2] + HEIGHT, center[3] + radius },
		},
	}
end

local feature: Feature = { settings = settings, render = render }
return feature
