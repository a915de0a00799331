--!strict
-- Ambient occlusion at half resolution, with the light that bounces in creases. It runs before lighting, so it dims
-- only the ambient light.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 4, description = "1 is physical; more darkens further" },
	radius = { type = "float", default = 1, min = 0.0001, description = "How far occluders count, in world units" },
	bounce = { type = "float", default = 1, min = 0, max = 2, description = "Light regained in the surface's colour" },
	slices = { type = "int", default = 2, min = 1, max = 8, description = "Directions searched from each texel" },
	steps = { type = "int", default = 6, min = 1, max = 32, description = "Samples on each side of a slice" },
}

-- At zero strength `occlude` is proved idle, and then nothing reads what the other passes write.
local function render(ctx: Context)
	local s = ctx.settings
	local depth = ctx.target { name = "depth", format = "r32float", scale = 0.5 }
	local noisy = ctx.target { name = "noisy", format = "r32float", scale = 0.5 }
	local smooth = ctx.target { name = "smooth", format = "r16float", scale = 0.5 }
	local visible = ctx.target { name = "visible", format = "r16float", clear = 1 }

	ctx.enqueue {
		kind = "fragment",
		phase = "afterGBuffer",
		shader = "halve",
		inputs = { depth = "@scene.depth" },
		outputs = { depth },
	}
	ctx.enqueue {
		kind = "compute",
		phase = "afterGBuffer",
		shader = "horizons",
		inputs = { half_depth = depth, normal = "@scene.normal" },
		properties = { radius = s.radius, slices = s.slices, steps = s.steps },
		outputs = { visibility = noisy },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterGBuffer",
		shader = "denoise",
		inputs = { visibility = noisy, half_depth = depth, normal = "@scene.normal" },
		outputs = { smooth },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterGBuffer",
		shader = "occlude",
		inputs = {
			visibility = smooth,
			half_depth = depth,
			depth = "@scene.depth",
			normal = "@scene.normal",
			packed_material = "@scene.material",
			occlusion = "@scene.occlusion",
		},
		properties = { strength = s.strength, bounce = s.bounce },
		outputs = { { target = visible }, { target = "@scene.emissive", blend = "additive" } },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterGBuffer",
		shader = "darken",
		inputs = { visible = visible },
		properties = { strength = s.strength },
		outputs = { { target = "@scene.occlusion", blend = "multiply" } },
	}
end

return { settings = settings, render = render }
