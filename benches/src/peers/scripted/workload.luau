--!strict
-- The boxes and colours of workload.rs, to the bit, so that every contender draws one picture.

local HALF = vector.create(0.4, 0.4, 0.4)
-- 0.3, as a 32-bit float holds it.
local TINT = vector.create(0.3, 0, 0).x

local textures: { Texture } = {}
-- For each pass, the hash of its index, and its centre in frame 0.
local hashes: { number } = {}
local centres: { vector } = {}
local kept: { KeptPass } = {}

-- In two halves, since the whole product can pass 2^53.
local function hash(seed: number): number
	return (seed * 0x9e37 % 0x10000 * 0x10000 + seed * 0x79b9) % 0x100000000
end

-- Three numbers from 0 up to `scale`.
local function scatter(bits: number, scale: number): (number, number, number)
	local unit = scale / 1024
	return bit32.extract(bits, 22, 10) * unit, bit32.extract(bits, 12, 10) * unit, bit32.extract(bits, 2, 10) * unit
end

-- What a frame adds to each centre, and to each hash.
local function drift(frame: number): (vector, number)
	local shift = frame % 32 / 32
	return vector.create(shift, shift, 0), hash(7919 * frame)
end

local function chain(ctx: Context)
	local _, salt = drift(ctx.frame)
	local even = ctx.target { name = "even", format = "rgba8unorm" }
	local odd = ctx.target { name = "odd", format = "rgba8unorm" }
	local source: any = textures[1]
	for index, bits in hashes do
		local red, green, blue = scatter(bits + salt, TINT)
		local target: any = if index == #hashes then "@scene.shaded" elseif index % 2 == 0 then even else odd
		ctx.enqueue {
			kind = "fragment",
			shader = "link",
			phase = "afterOpaque",
			properties = { color = { red, green, blue, 0.1 } },
			inputs = { source = source },
			outputs = { { target = target } },
		}
		source = target
	end
end

-- Gives the table of each decal to `take`.
local function decals(frame: number, alpha: number, take: (Pass) -> ())
	local shift, salt = drift(frame)
	for index, bits in hashes do
		local centre, red, green, blue = centres[index] + shift, scatter(bits + salt, TINT)
		local low, high = centre - HALF, centre + HALF
		take {
			kind = "fragment",
			shader = "decal",
			phase = "afterOpaque",
			properties = { low = low, high = high, color = { red, green, blue, alpha } },
			inputs = { source = textures[(index - 1) % #textures + 1] },
			outputs = { { target = "@scene.shaded", blend = "premultiplied" } },
			bounds = { min = low, max = high },
		}
	end
end

local function changeTenth(frame: number)
	local shift, salt = drift(frame)
	for index = frame % 10 + 1, #kept, 10 do
		local decal, centre = kept[index], centres[index] + shift
		local red, green, blue = scatter(hashes[index] + salt, TINT)
		local low, high = centre - HALF, centre + HALF
		decal:setProperty("low", low)
		decal:setProperty("high", high)
		decal:setProperty("color", red, green, blue, 0.1)
		decal:setBounds(low, high)
	end
end

local function setup(ctx: Context)
	local way: string = ctx.settings.way
	for index, texel in ctx.settings.texels :: { { number } } do
		textures[index] = renderer.texture.create { size = { 1, 1 }, format = "rgba8unorm", pixels = texel }
	end
	for index = 1, ctx.settings.passes do
		hashes[index] = hash(index - 1)
		local x, y = scatter(hashes[index], 16)
		centres[index] = vector.create(x - 8, y - 8, -10)
	end
	if way ~= "chain" and way ~= "tables" then
		decals(0, if way == "idle" then 0 else 0.1, function(decal: Pass)
			table.insert(kept, ctx.pass(decal))
		end)
	end
end

local function render(ctx: Context)
	local way: string = ctx.settings.way
	if way == "chain" then
		chain(ctx)
	elseif way == "tables" then
		decals(ctx.frame, 0.1, ctx.enqueue)
	elseif way == "changing" then
		changeTenth(ctx.frame)
	end
	for _, decal in kept do
		ctx.enqueue(decal)
	end
end

return {
	settings = {
		way = { type = "string", options = { "chain", "tables", "changing", "idle", "still" } },
		passes = { type = "int" },
		texels = { type = "list" },
	},
	setup = setup,
	render = render,
}
