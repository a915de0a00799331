--!strict
-- What a lens and film do to the tone-mapped picture: distortion, a colour table, then vignette and grain.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1, description = "Scales everything below" },
	distortion = { type = "float", default = 0.08, min = -0.3, max = 1, description = "Barrel; pincushion if negative" },
	fringe = { type = "float", default = 0.006, min = 0, max = 0.1, description = "Colour fringes in the corners" },
	grade = { type = "float", default = 1, min = 0, max = 1, description = "How much of the colour table to apply" },
	contrast = { type = "float", default = 1.15, min = 0.5, max = 2 },
	saturation = { type = "float", default = 1.05, min = 0, max = 2 },
	shadows = { type = "color", default = { 0.75, 1, 1.2 }, min = 0, description = "The hue of dark tones" },
	highlights = { type = "color", default = { 1.1, 1, 0.85 }, min = 0, description = "The hue of light tones" },
	lift = { type = "color", default = { 0.001, 0.002, 0.004 }, min = 0, max = 1, description = "What black becomes" },
	vignette = { type = "float", default = 0.4, min = 0, max = 1 },
	grain = { type = "float", default = 0.08, min = 0, max = 1 },
}

-- Each pass is proved idle when its own settings are zero. `bake` is unused whenever `grade` is idle, and
-- cached for as long as its settings stay the same.
local function render(ctx: Context)
	local s = ctx.settings
	local lut = ctx.target { name = "table", size = { 32, 32, 32 }, perCamera = false }

	local function draw(shader: string, blend: Blend, inputs: { [string]: Resource }, amounts: { [string]: number })
		for name, amount in amounts do
			amounts[name] = amount * s.strength
		end
		local output: Output = { target = "@scene.display", blend = blend }
		ctx.enqueue {
			kind = "fragment",
			phase = "afterTonemap",
			shader = shader,
			inputs = inputs,
			properties = amounts :: { [string]: any },
			outputs = { output },
		}
	end

	ctx.enqueue {
		kind = "compute",
		phase = "beforeScene",
		once = true,
		shader = "bake",
		outputs = { table = lut },
		properties = {
			contrast = s.contrast,
			saturation = s.saturation,
			shadows = s.shadows,
			highlights = s.highlights,
			lift = s.lift,
		},
	}
	draw("lens", "replace", { source = "@scene.display" }, { distortion = s.distortion, fringe = s.fringe })
	draw("grade", "replace", { source = "@scene.display", table = lut }, { strength = s.grade })
	draw("film", "multiply", {}, { vignette = s.vignette, grain = s.grain })
end

return { settings = settings, render = render }
