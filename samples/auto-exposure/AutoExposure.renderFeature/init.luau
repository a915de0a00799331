--!strict
-- Exposure that follows each camera's own picture. It stays on the GPU, so it never lags. A copy of the first camera's
-- is read back for the game, which might dim its interface or make a character squint.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1 },
	compensation = { type = "float", min = -16, max = 16, description = "Stops brighter than middle grey" },
	limits = { type = "vec2", default = { -12, 12 }, min = -15, max = 15, description = "The gain's range, in stops" },
	percentiles = {
		type = "vec2",
		default = { 0.4, 0.95 },
		min = 0,
		max = 1,
		description = "The part of the picture that is metered, from its darkest pixel to its brightest",
	},
	speeds = {
		type = "vec2",
		default = { 3, 1 },
		min = 0,
		description = "How fast it adapts to a brighter scene, and to a darker one, per second",
	},
	chart = { type = "bool", description = "Draw the histogram" },
	log = { type = "bool", description = "Print the first camera's exposure when it changes" },
}

-- `BINS` in bins.wgsl.
local BINS = 128
local logged = math.huge

local function log(ctx: Context, exposure: Target)
	local reading = ctx.buffer { name = "reading", size = 16, perCamera = false, readback = true }
	ctx.enqueue {
		kind = "compute",
		phase = "afterTransparent",
		order = 200,
		shader = "publish",
		cameras = { ctx.cameras[1] },
		inputs = { exposure = exposure },
		outputs = { reading = reading },
		dispatch = { 1 },
	}
	-- An `Exposure` from a few frames ago, or nil until the first arrives.
	local bytes = ctx.read(reading)
	if bytes and math.abs(buffer.readf32(bytes, 0) - logged) >= 0.25 then
		logged = buffer.readf32(bytes, 0)
		print(string.format("exposure %+.2f stops, luminance %.3g", logged, 2 ^ buffer.readf32(bytes, 8)))
	end
end

local function render(ctx: Context)
	local s = ctx.settings
	-- A pass that writes a history is never unused, so the hook does the skipping.
	if s.strength == 0 then
		return
	end
	local histogram = ctx.buffer { name = "histogram", size = BINS * 4 }
	-- A history is cleared on a cut, and then the exposure snaps to the new view.
	local exposure = ctx.target { name = "exposure", format = "rgba32float", size = { 1, 1 }, history = true }
	local previous: Part = { target = exposure, previous = true }

	ctx.enqueue {
		kind = "compute",
		phase = "afterTransparent",
		order = 200,
		shader = "histogram",
		inputs = { shaded = "@scene.shaded" },
		outputs = { histogram = histogram },
		dispatch = { over = "@scene.shaded" },
	}
	ctx.enqueue {
		kind = "compute",
		phase = "afterTransparent",
		order = 200,
		shader = "adapt",
		inputs = { histogram = histogram, previous = previous },
		properties = { percentiles = s.percentiles, compensation = s.compensation, limits = s.limits, speeds = s.speeds },
		outputs = { exposure = exposure },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 200,
		shader = "expose",
		inputs = { exposure = exposure },
		properties = { strength = s.strength },
		outputs = { { target = "@scene.shaded", blend = "multiply" } },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTonemap",
		order = 1000,
		shader = "chart",
		inputs = { histogram = histogram, exposure = exposure },
		properties = { visible = s.chart },
		outputs = { { target = "@scene.display", blend = "alpha" } },
	}
	if s.log then
		log(ctx, exposure)
	end
end

return { settings = settings, render = render }
