--!strict
-- Screen-space reflections. Rays march over a pyramid of depths, and what they hit takes the place of the environment
-- in each surface's reflection. It keeps no history, so nothing ghosts and a cut needs no time to settle.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1 },
	quality = { type = "string", default = "medium", options = { "low", "medium", "high" } },
	distance = { type = "float", default = 30, min = 0.001, description = "How far rays go, in world units" },
	thickness = { type = "float", default = 0.4, min = 0, description = "How deep a surface is taken to be" },
	roughness = { type = "float", default = 0.6, min = 0.01, max = 1, description = "Rougher surfaces get none" },
}

local TIERS: { [string]: Constants } = {
	low = { HALF = true, RAYS = 1, STEPS = 64 },
	medium = { RAYS = 1, STEPS = 96 },
	high = { RAYS = 4, STEPS = 160 },
}

local DEPTH_MIPS = 7
local COLOR_MIPS = 5

-- At zero strength `resolve` is proved idle, and then nothing reads what the other passes write.
local function render(ctx: Context)
	local s = ctx.settings
	local tier = TIERS[s.quality]
	local pyramid = ctx.target { name = "pyramid", format = "rg32float", mips = DEPTH_MIPS }
	local colors = ctx.target { name = "colors", scale = 0.5, mips = COLOR_MIPS }
	local rays = ctx.target { name = "rays", scale = if tier.HALF then 0.5 else 1 }

	local function draw(
		shader: string,
		inputs: { [string]: Resource },
		output: Output,
		properties: { [string]: any }?,
		constants: Constants?
	)
		ctx.enqueue {
			kind = "fragment",
			phase = "afterLighting",
			shader = shader,
			inputs = inputs,
			outputs = { output },
			properties = properties,
			constants = constants,
		}
	end

	draw("shell", { depth = "@scene.depth" }, { target = pyramid }, { thickness = s.thickness })
	for mip = 1, DEPTH_MIPS - 1 do
		draw("shrink", { finer = { target = pyramid, mip = mip - 1 } }, { target = pyramid, mip = mip })
	end
	draw("soften", { finer = "@scene.shaded" }, { target = colors })
	for mip = 1, COLOR_MIPS - 1 do
		draw("soften", { finer = { target = colors, mip = mip - 1 } }, { target = colors, mip = mip })
	end
	draw("trace", {
		pyramid = pyramid,
		colors = colors,
		shaded = "@scene.shaded",
		depth = "@scene.depth",
		normal = "@scene.normal",
		packed_material = "@scene.material",
	}, { target = rays }, { distance = s.distance, roughness = s.roughness }, tier)
	draw("resolve", {
		rays = { target = rays, reach = 3 },
		depth = "@scene.depth",
		normal = "@scene.normal",
		packed_material = "@scene.material",
		occlusion = "@scene.occlusion",
	}, { target = "@scene.shaded", blend = "additive" }, { strength = s.strength, roughness = s.roughness }, {
		HALF = tier.HALF == true,
	})
end

return { settings = settings, render = render }
