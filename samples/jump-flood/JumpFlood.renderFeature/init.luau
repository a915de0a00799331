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

-- Only `stroke` has bounds. Each input says how far it is read, so the passes before it shade just what it needs. At zero
-- strength it is proved idle, and then nothing reads what they write.
local function render(ctx: Context)
	local s = ctx.settings
	local mask = ctx.target { name = "mask", format = "r8unorm", scale = 2 }
	local offsets = ctx.target { name = "ping", format = "rg16float" }
	local spare = ctx.target { name = "pong", format = "rg16float" }
	local selection = if #s.select > 0 then s.select else nil
	local extent = s.gap + s.width + s.glow + 2

	local function draw(shader: string, output: Target, inputs: { [string]: Resource }, properties: { [string]: any }?)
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
		select = selection,
		render = { cull = "none" },
		inputs = { depth = { target = "@scene.depth", reach = 0 } },
		properties = { through_walls = s.through_walls },
		outputs = { mask },
	}
	draw("seed", offsets, { mask = { target = mask, reach = 2 } })
	-- Jumps of 2ⁿ, …, 2, 1 reach 2ⁿ⁺¹ - 1 pixels.
	for power = math.floor(math.log(extent, 2)), 0, -1 do
		draw("flood", spare, { offsets = { target = offsets, reach = 2 ^ power } }, { jump = 2 ^ power })
		offsets, spare = spare, offsets
	end
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 30,
		shader = "stroke",
		bounds = if selection then { entities = selection, margin = math.ceil(extent) } else nil,
		inputs = { mask = mask, offsets = offsets },
		properties = { strength = s.strength, color = s.color, width = s.width, gap = s.gap, glow = s.glow },
		outputs = { { target = "@scene.shaded", blend = "alpha" } },
	}
end

return { settings = settings, render = render }
