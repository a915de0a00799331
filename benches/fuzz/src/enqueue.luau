--!strict
-- Enqueues sound passes with a few fields replaced, as the fuzzer's `choices` say.

local KEYS: { any } = string.split(
	"kind phase shader material outputs properties inputs bounds name order cameras once stencil depth render dispatch "
		.. "geometry select mesh instances target mip layer blend previous source result counts earlier strength min max "
		.. "over indirect offset format scale size layers mips clear history persistent perCamera shared readback",
	" "
)
local WORDS: { any } = string.split(
	"alpha additive replace cube all main beforeScene afterTonemap fragment compute geometry unlit pair r32uint "
		.. "depth32float rgba8unorm @geometry.all @scene.shaded @scene.depth @scene.entity @scene.normal "
		.. "@scene.environment @frame.lights @shared.image1 @shared.words",
	" "
)

local function render(ctx: any)
	local choices, used = ctx.settings.choices, 0
	local function pick(list: { any }): any
		used += 1
		return list[(choices[used] or 0) % #list + 1]
	end

	local values: { any } = { 0, 1, 2, 4, -1, 0.5, 2 ^ 32, 0 / 0, true, false, "", {}, { 2, 2 }, { 1, 1, 2 } }
	table.move(WORDS, 1, #WORDS, #values + 1, values)
	local function edit(fields: any): any
		for _ = 1, pick({ 0, 0, 0, 1, 1, 2 }) do
			local own: { any } = { pick(KEYS) }
			for _, key in KEYS do
				if fields[key] ~= nil then
					table.insert(own, key)
				end
			end
			fields[pick(own)] = pick(values)
		end
		return fields
	end
	local function declare(create: any, sound: any, wanted: any): any
		wanted.name = sound.name
		local worked, handle = pcall(create, edit(wanted))
		table.insert(values, if worked then handle else create(sound))
		return values[#values]
	end

	local images: { any } = { "@scene.shaded", "@shared.image1" }
	local shapes: { any } = { { mips = 3, history = true, shared = true }, { size = { 4, 4 }, perCamera = false }, {} }
	for index, shape in shapes do
		table.insert(images, declare(ctx.target, { name = `image{index}` }, shape))
	end
	local words = declare(ctx.buffer, { name = "words", size = 16 }, { size = 16, shared = true, perCamera = false })
	local depth = declare(ctx.target, { name = "depth" }, { format = "depth32float" })
	local function image(): any
		return edit({ target = pick(images), mip = pick({ 0, 0, 1, 9 }) })
	end
	local function output(): any
		return edit({ target = pick(images), blend = pick({ "replace", "alpha" }) })
	end

	local passes: { () -> any } = {
		function()
			local bounds = { min = { 0, 0, 0 }, max = { 1, 1, 1 } }
			return { kind = "fragment", shader = "same", outputs = { output() }, bounds = edit(bounds) }
		end,
		function()
			return { kind = "fragment", shader = "pair", outputs = { output(), output() }, stencil = { pass = "zero" } }
		end,
		function()
			return { kind = "compute", shader = "store", outputs = edit({ result = image() }) }
		end,
		function()
			return { kind = "compute", shader = "tally", outputs = { counts = words }, dispatch = edit({ indirect = words }) }
		end,
		function()
			local instances = edit({ indirect = words })
			return { kind = "geometry", shader = "grown", mesh = "quad", instances = instances, depth = pick({ true, depth }) }
		end,
	}
	for _ = 1, 8 do
		local pass = pick(passes)()
		pass.phase, pass.once = pick({ "afterLighting", "afterLighting", "beforeScene" }), pick({ false, false, false, true })
		pass.inputs, pass.properties = edit({ source = image() }), { strength = pick({ 1, 1, 0 }) }
		edit(pass)
		if pick({ true, false }) then
			pcall(ctx.enqueue, pass)
		else
			pcall(function()
				local kept = ctx.pass(pass)
				ctx.enqueue(kept)
				kept:setProperty(pick(KEYS), pick(values))
				kept:setBounds(pick(values), pick(values))
				ctx.enqueue(kept)
			end)
		end
	end
end

return { settings = { choices = { type = "list" } }, render = render }
