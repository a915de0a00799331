--!strict
-- Patches of fog, and the glow of lamps in it. Each is one pass with `bounds`.

-- `fog` and `cloud` are a box and an ellipsoid that hide what is behind them. `light` only adds.
local SHAPES: { [string]: number } = { fog = 0, cloud = 1, light = 2 }

-- The keys of an item of `volumes`.
local DEFAULTS: { [string]: any } = {
	shape = "cloud",
	position = { 0, 0, 0 },
	size = 4, -- or { x, y, z }
	color = { 0.8, 0.85, 0.9 },
	density = 1, -- per unit of length, at the centre
}

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 16, description = "Scales every density" },
	volumes = { type = "list", default = { { shape = "cloud" } }, description = "Later ones cover earlier ones" },
}

local function render(ctx: Context)
	for index, item in ctx.settings.volumes :: { { [string]: any } } do
		for key in item do
			if DEFAULTS[key] == nil then
				error(`item {index} of \`volumes\` has \`{key}\`; use shape, position, size, color or density`)
			end
		end
		local shape = SHAPES[item.shape or DEFAULTS.shape]
		if shape == nil then
			error(`item {index} of \`volumes\` has the shape \`{item.shape}\`; use fog, cloud or light`)
		end
		local at, size = item.position or DEFAULTS.position, item.size or DEFAULTS.size
		local centre = vector.create(at[1], at[2], at[3])
		local half = (if type(size) == "number" then vector.one * size else vector.create(size[1], size[2], size[3])) / 2
		if math.min(half.x, half.y, half.z) <= 0 then
			error(`item {index} of \`volumes\` needs a \`size\` above 0`)
		end
		ctx.enqueue {
			kind = "fragment",
			phase = "afterTransparent",
			order = 10,
			shader = "volume",
			bounds = { min = centre - half, max = centre + half },
			inputs = { depth = "@scene.depth" },
			outputs = { { target = "@scene.shaded", blend = "premultiplied" } },
			properties = {
				strength = ctx.settings.strength,
				shape = shape,
				position = centre,
				half_size = half,
				color = item.color or DEFAULTS.color,
				density = item.density or DEFAULTS.density,
			},
		}
	end
end

return { settings = settings, render = render }
