--!strict
-- Temporal anti-aliasing: each frame samples another point of every pixel, and a history gathers them.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 0.92, min = 0, max = 0.98, description = "The history's share of a pixel" },
	tolerance = { type = "float", default = 1, min = 0.25, max = 4, description = "More is steadier, but ghosts" },
	sharpness = { type = "float", default = 0.4, min = 0, max = 2 },
}

local SAMPLES = 16

local function halton(index: number, base: number): number
	return if index == 0 then 0 else (index % base + halton(index // base, base)) / base
end

local function render(ctx: Context)
	local s = ctx.settings
	-- A pass that writes a history is never unused, and jitter is no pass at all, so the hook does the skipping.
	if s.strength == 0 then
		return
	end
	local sample = ctx.frame % SAMPLES + 1
	ctx.jitter(halton(sample, 2) - 0.5, halton(sample, 3) - 0.5)

	local gathered = ctx.target { name = "gathered", history = true }
	local history: Part = { target = gathered, previous = true }
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 100,
		shader = "accumulate",
		inputs = { shaded = "@scene.shaded", history = history, motion = "@scene.motion", depth = "@scene.depth" },
		properties = { strength = s.strength, tolerance = s.tolerance },
		outputs = { gathered },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 100,
		shader = "sharpen",
		inputs = { source = { target = gathered, reach = 1 } },
		properties = { sharpness = s.sharpness },
		outputs = { "@scene.shaded" },
	}
end

return { settings = settings, render = render }
