--!strict
-- Projected decals. Each is one pass with `bounds`, so it costs the pixels of its box, and nothing when out of view.
-- The passes are kept from frame to frame, and made again only when a setting changes.
-- Paint multiplies the lit colour, so it takes the surface's light and shadow. Glowing decals add to it.

-- The cases of `distance_to_shape` in decal.shader/shapes.wgsl.
local SHAPES = { "disc", "ring", "splat", "leaf", "star", "arrow", "stripes", "sigil" }

-- The keys of an item of `decals`.
local DEFAULTS: { [string]: any } = {
	shape = "disc", -- or a list to pick from
	color = { 0.9, 0.1, 0.05 }, -- or a list to pick from
	glow = 0, -- above 0, the decal is light of this brightness and not paint
	position = { 0, 0, 0 },
	direction = { 0, -1, 0 }, -- the way that it is projected
	angle = 0, -- degrees, anticlockwise
	size = 1, -- or { width, height }
	depth = 0.5, -- of its box, along `direction`
	count = 1, -- copies, at random angles
	area = { 0, 0 }, -- the ellipse that they are scattered over
	vary = 0, -- how much smaller a copy can be, from 0 to 1
}

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1 },
	decals = { type = "list", default = { { shape = "ring" } }, description = "Later ones cover earlier ones" },
	fade_angles = {
		type = "vec2",
		default = { 50, 75 },
		min = 0,
		max = 89,
		description = "Degrees between which a decal fades from a surface that turns away",
	},
	seed = { type = "int", default = 1, min = 0, max = 1000000 },
}

local function toVector(xyz: { number }): vector
	return vector.create(xyz[1], xyz[2], xyz[3])
end

local function withDefaults(item: { [string]: any }, index: number): { [string]: any }
	local full = table.clone(DEFAULTS)
	for key, value in item do
		if full[key] == nil then
			error(`item {index} of \`decals\` has the unknown key \`{key}\`; see DEFAULTS in this file`)
		end
		full[key] = value
	end
	full.shape = if type(full.shape) == "table" then full.shape else { full.shape }
	full.color = if type(full.color[1]) == "table" then full.color else { full.color }
	full.size = if type(full.size) == "table" then full.size else { full.size, full.size }
	return full
end

local function shapeNumber(name: string): number
	local index = table.find(SHAPES, name)
	return assert(index, `no decal has the shape \`{name}\`; use one of {table.concat(SHAPES, ", ")}`) - 1
end

-- The matrix from the world into a box with these half-axes, and the box's bounds.
local function fit(centre: vector, x: vector, y: vector, z: vector): ({ number }, Bounds)
	local matrix = table.create(16, 0)
	for row, axis in { x, y, z } do
		local scaled = axis / vector.dot(axis, axis)
		matrix[row], matrix[row + 4], matrix[row + 8] = scaled.x, scaled.y, scaled.z
		matrix[row + 12] = -vector.dot(scaled, centre)
	end
	matrix[16] = 1
	local reach = vector.abs(x) + vector.abs(y) + vector.abs(z)
	return matrix, { min = centre - reach, max = centre + reach }
end

local function build(ctx: Context): { KeptPass }
	local s = ctx.settings
	local passes: { KeptPass } = {}
	local widest = math.cos(math.rad(math.max(s.fade_angles[1], s.fade_angles[2])))
	local fade = { widest - 1e-3, math.cos(math.rad(math.min(s.fade_angles[1], s.fade_angles[2]))) }
	for index, item in s.decals :: { any } do
		local decal = withDefaults(item, index)
		local back = -vector.normalize(toVector(decal.direction))
		local top = if math.abs(back.y) > 0.99 then vector.create(0, 0, -1) else vector.create(0, 1, 0)
		local right = vector.normalize(vector.cross(top, back))
		local up = vector.cross(back, right)

		math.randomseed(s.seed * 1009 + index)
		for _ = 1, decal.count do
			local away, around = math.sqrt(math.random()) / 2, math.random() * 2 * math.pi
			local offset = right * (math.cos(around) * decal.area[1]) + up * (math.sin(around) * decal.area[2])
			local angle = math.rad(decal.angle + (if decal.count > 1 then math.random() * 360 else 0))
			local half = (1 - decal.vary * math.random()) / 2
			local matrix, bounds = fit(
				toVector(decal.position) + offset * away,
				(right * math.cos(angle) + up * math.sin(angle)) * (decal.size[1] * half),
				(up * math.cos(angle) - right * math.sin(angle)) * (decal.size[2] * half),
				back * (decal.depth / 2)
			)
			local blend: Blend = if decal.glow > 0 then "additive" else "multiply"
			passes[#passes + 1] = ctx.pass {
				kind = "fragment",
				phase = "afterOpaque",
				shader = "decal",
				bounds = bounds,
				inputs = { depth = "@scene.depth", normal = "@scene.normal" },
				outputs = { { target = "@scene.shaded", blend = blend } },
				properties = {
					strength = s.strength,
					to_box = matrix,
					shape = shapeNumber(decal.shape[math.random(#decal.shape)]),
					color = decal.color[math.random(#decal.color)],
					seed = math.random(),
					glow = decal.glow,
					fade = fade,
				},
			}
		end
	end
	return passes
end

local built: { KeptPass } = {}
local builtFrom: { [string]: any }? = nil

local function render(ctx: Context)
	-- `ctx.settings` is the same table until a setting changes.
	if builtFrom ~= ctx.settings then
		built, builtFrom = build(ctx), ctx.settings
	end
	for _, pass in built do
		ctx.enqueue(pass)
	end
end

return { settings = settings, render = render }
