--!strict
-- An outline of even width, from a distance field. Twice the width costs one more pass.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1 },
	select = { type = "list", description = "Entity ids. With none, everything is selected" },
	color = { type = "color", default = { 1, 0.8, 0.1 }, min = 0 },
	width = { type = "float", default = 6, min = 0, max = 64, description = "In pixels" },
	gap = { type = "float", min = 0, max = 32, description = "Pixels between the selection and the line" },
	glow = { type = "float", min = 0, max = 128, description = "Pixels of halo beyond the line" },
	through_walls = { type = "bool", default = true, description = "Also outline the parts that are hidden" },
}

-- At zero strength `stroke` is proved idle, and then nothing reads what the other passes write.
local function render(ctx: Context)
	local s = ctx.settings
	local mask = ctx.target { name = "mask", format = "r8unorm", scale = 2 }
	local offsets = ctx.target { name = "ping", format = "rg16float" }
	local spare = ctx.target { name = "pong", format = "rg16float" }

	local function draw(shader: string, output: Output, inputs: { [string]: Resource }, properties: { [string]: any }?)
		ctx.enqueue {
			kind = "fragment",
			phase = "afterTransparent",
			order = 30,
			shader = shader,
			inputs = inputs,
			properties = properties,
			outputs = { output },
		}
	end

	ctx.enqueue {
		kind = "geometry",
		phase = "afterTransparent",
		order = 30,
		shader = "mask",
		geometry = "@geometry.all",
		select = if #s.select > 0 then s.select else nil,
		render = { cull = "none" },
		inputs = { depth = "@scene.depth" },
		properties = { through_walls = s.through_walls },
		outputs = { mask },
	}
	draw("seed", { target = offsets }, { mask = mask })
	-- Jumps of 2ⁿ, …, 2, 1 reach 2ⁿ⁺¹ - 1 pixels.
	for power = math.floor(math.log(s.gap + s.width + s.glow + 2, 2)), 0, -1 do
		draw("flood", { target = spare }, { offsets = offsets }, { jump = 2 ^ power })
		offsets, spare = spare, offsets
	end
	draw(
		"stroke",
		{ target = "@scene.shaded", blend = "alpha" },
		{ mask = mask, offsets = offsets },
		{ strength = s.strength, color = s.color, width = s.width, gap = s.gap, glow = s.glow }
	)
end

return { settings = settings, render = render }
