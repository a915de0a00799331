--!strict
-- A temporal upscaler: each frame draws other points of a small picture, and a full-size history gathers them.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 0.92, min = 0, max = 0.98, description = "The history's share of a pixel" },
	tolerance = { type = "float", default = 1, min = 0.25, max = 4, description = "More is steadier, but ghosts" },
	sharpness = { type = "float", default = 0.5, min = 0, max = 2 },
}

-- For each pixel of the display.
local SAMPLES = 8

local function halton(index: number, base: number): number
	return if index == 0 then 0 else (index % base + halton(index // base, base)) / base
end

local function render(ctx: Context)
	local s = ctx.settings
	-- The host then stretches the picture by itself.
	if s.strength == 0 then
		return
	end
	for _, camera in ctx.cameras do
		local ratio = camera.size[1] / ctx.camera(camera).renderSize[1]
		local sample = ctx.frame % math.ceil(SAMPLES * ratio * ratio) + 1
		ctx.jitter(halton(sample, 2) - 0.5, halton(sample, 3) - 0.5, camera)
	end

	local gathered = ctx.target { name = "gathered", fullSize = true, history = true }
	local sharp = ctx.target { name = "sharp", fullSize = true }
	local history: Part = { target = gathered, previous = true }
	-- It comes last, as whatever draws into `@scene.shaded` afterwards is not in the picture.
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 1000,
		shader = "gather",
		inputs = { shaded = "@scene.shaded", history = history, motion = "@scene.motion", depth = "@scene.depth" },
		properties = { strength = s.strength, tolerance = s.tolerance },
		outputs = { gathered },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 1000,
		shader = "sharpen",
		inputs = { source = { target = gathered, reach = 1 } },
		properties = { sharpness = s.sharpness },
		outputs = { sharp },
	}
	ctx.upscale(sharp)
end

return { settings = settings, render = render }
