-- A feature that enqueues random passes. The `seed` setting picks their structure, and each frame picks new values.
local REST = {
	replace = { 0, 0, 0, 0 },
	alpha = { 1, 1, 1, 0 },
	premultiplied = { 0, 0, 0, 0 },
	additive = { 0, 0, 0, 0 },
	multiply = { 1, 1, 1, 1 },
}
local BLENDS = { "alpha", "premultiplied", "additive", "multiply" }
local PHASES = { "afterOpaque", "afterLighting", "afterLighting", "afterTransparent" }
local RENDERS = {
	{},
	{ cull = "front", depthWrite = false, blend = "alpha" },
	{ depthWrite = false, depthCompare = "farther", stencil = { reference = 1, pass = "replace" } },
	{ blend = "additive", depthCompare = "always", stencil = { compare = "notEqual", reference = 1 } },
}
local STENCILS = {
	{ compare = "equal", reference = 1 },
	{ compare = "notEqual", reference = 1 },
	{ compare = "always", pass = "invert", writeMask = 1 },
}

local function generator(seed)
	local state = seed * 7919 % 2147483646 + 1
	local random = {}
	function random.number()
		for _ = 1, 2 do
			state = state * 48271 % 2147483647
		end
		return state / 2147483647
	end
	function random.upTo(most)
		return 1 + math.floor(random.number() * most)
	end
	function random.chance(probability)
		return random.number() < probability
	end
	function random.pick(list)
		return list[random.upTo(#list)]
	end
	return random
end

local function declareTargets(ctx, shape)
	local targets = {}
	for index = 1, shape.upTo(4) do
		local fields = { name = `t{index}`, mips = shape.pick { 1, 1, 3 }, clear = { shape.number(), 0.5, shape.number(), 1 } }
		fields.format = if shape.chance(0.2) then "rgba8unorm" else "rgba16float"
		if shape.chance(0.25) then
			fields.size, fields.perCamera = { shape.upTo(12), shape.upTo(12) }, shape.chance(0.5)
		else
			fields.scale = shape.pick { 1, 1, 0.5, 0.3 }
		end
		local life = shape.number()
		fields.history, fields.persistent = if life < 0.12 then "whileUsed" else life < 0.24, life > 0.85
		targets[index] = { handle = ctx.target(fields), fields = fields }
	end
	return targets
end

local function declareBuffers(ctx, shape)
	local buffers = {}
	for index = 1, 2 do
		local fields = { name = `b{index}`, size = 16, perCamera = shape.chance(0.6), persistent = shape.chance(0.2) }
		fields.readback = not fields.perCamera and shape.chance(0.3)
		buffers[index] = { handle = ctx.buffer(fields), fields = fields }
	end
	return buffers
end

return function(name)
	local function render(ctx)
		local shape = generator(ctx.settings.seed)
		local values = generator(ctx.settings.seed + 31 * (ctx.frame + 1))
		local targets, buffers = declareTargets(ctx, shape), declareBuffers(ctx, shape)

		local function source()
			if shape.chance(0.35) then
				return shape.pick { "@scene.shaded", "@scene.shaded", "@scene.emissive", "@scene.motion" }
			end
			local target = shape.pick(targets)
			local mip = if shape.chance(0.5) then shape.upTo(target.fields.mips) - 1 else nil
			return { target = target.handle, mip = mip, previous = target.fields.history ~= false and shape.chance(0.6) }
		end
		local function output(format)
			local target = shape.pick(targets)
			if shape.chance(0.4) or (format and target.fields.format ~= format) then
				return { target = shape.pick { "@scene.shaded", "@scene.shaded", "@scene.emissive" } }
			end
			return { target = target.handle, mip = shape.upTo(target.fields.mips) - 1 }
		end
		local function strength()
			return if values.chance(0.35) then 0 else values.number()
		end
		local function fragment(shader, out, blend)
			out.blend = blend
			local properties = { strength = strength(), rest = REST[blend] }
			return { kind = "fragment", shader = shader, inputs = { source = source() }, outputs = { out }, properties = properties }
		end

		local kinds = {}
		function kinds.plain()
			local blend = if shape.chance(0.5) then "replace" else shape.pick(BLENDS)
			return fragment(shape.pick { "cover", "cover", "holes" }, output(), blend)
		end
		function kinds.same()
			local pass = fragment("same", output(), "replace")
			pass.inputs.source = { target = pass.outputs[1].target, mip = pass.outputs[1].mip }
			return pass
		end
		function kinds.pair()
			local pass = fragment("pair", { target = "@scene.shaded" }, shape.pick { "replace", "alpha" })
			pass.outputs[2] = { target = "@scene.emissive", blend = "additive" }
			return pass
		end
		function kinds.stencil()
			local pass = fragment("cover", { target = "@scene.shaded" }, shape.pick { "replace", "alpha" })
			pass.stencil = shape.pick(STENCILS)
			return pass
		end
		local function confine(pass)
			local low, high = {}, {}
			for axis = 1, 3 do
				low[axis] = values.number() * 10 - 6
				high[axis] = low[axis] + values.number() * 4
			end
			pass.bounds, pass.properties.low, pass.properties.high = { min = low, max = high }, low, high
			return pass
		end
		local function within(pass, input)
			local part = if type(input) == "string" then { target = input } else input
			part.reach, pass.inputs.source = ctx.settings.reach, part
			return pass
		end
		function kinds.boxed()
			local pass = confine(fragment("boxed", { target = "@scene.shaded" }, shape.pick(BLENDS)))
			pass.inputs.depth = "@scene.depth"
			if shape.chance(0.7) then
				pass.inputs.source = "@scene.emissive"
			end
			return pass
		end
		-- Its passes feed a small one, and so are narrowed.
		function kinds.haze()
			local passes, from = {}, source()
			for step = 1, shape.upTo(3) - 1 do
				local between = ctx.target { name = `between{step}`, scale = if step == 1 then 1 else 0.5 }
				local pass = fragment("near", { target = between }, "replace")
				if shape.chance(0.4) then
					pass.kind, pass.shader, pass.outputs = "compute", "fill", { result = between }
				end
				passes[step], from = within(pass, from), { target = between }
			end
			local pass = fragment("haze", { target = shape.pick { "@scene.shaded", "@scene.emissive" } }, shape.pick { "replace", "alpha" })
			confine(within(pass, from)).bounds.margin = shape.pick { 0, 0, 3 }
			table.insert(passes, pass)
			return table.unpack(passes)
		end
		-- Its passes read each other at their own pixel, and so are fused.
		function kinds.chain()
			local passes, from = {}, "@scene.shaded"
			local count = 1 + shape.upTo(3)
			for step = 1, count do
				local format = shape.pick { "rgba16float", "rgba16float", "rgba8unorm", "rg32float" }
				local to = if step == count or shape.chance(0.6) then "@scene.shaded" else ctx.target { name = format, format = format }
				local blend = if to == "@scene.shaded" and shape.chance(0.25) then shape.pick(BLENDS) else "replace"
				passes[step] = fragment(if to == from then shape.pick { "grade", "tint" } else "tint", { target = to }, blend)
				passes[step].inputs.source, from = from, to
			end
			return table.unpack(passes)
		end
		-- Its first passes seldom change, and so are cached.
		function kinds.baked()
			local passes, from = {}, nil
			for step = 1, shape.upTo(2) do
				local baked = ctx.target { name = `baked{step}`, size = { 5, 4 }, perCamera = false }
				local pass = fragment("cover", { target = baked }, shape.pick { "replace", "additive" })
				pass.once, pass.inputs.source, pass.properties.strength = true, from, (ctx.frame // (5 + step) % 3) / 3
				passes[step], from = pass, baked
			end
			local pass = fragment("cover", { target = "@scene.shaded" }, "additive")
			pass.inputs.source = from
			table.insert(passes, pass)
			return table.unpack(passes)
		end
		function kinds.show()
			local out = output()
			out.blend = "additive"
			return { kind = "fragment", shader = "show", inputs = { counts = shape.pick(buffers).handle }, outputs = { out } }
		end
		function kinds.store()
			local pass = { kind = "compute", shader = "store", inputs = { source = source() } }
			pass.outputs, pass.properties = { result = output("rgba16float") }, { strength = strength() }
			pass.queue = if shape.chance(0.5) then "async" else nil
			return pass
		end
		function kinds.tally()
			local earlier, counts = shape.pick(buffers), shape.pick(buffers)
			local pass = { kind = "compute", shader = "tally", properties = { strength = strength() } }
			pass.inputs, pass.outputs = { earlier = earlier.handle }, { counts = counts.handle }
			pass.queue = if shape.chance(0.5) then "async" else nil
			if not (earlier.fields.perCamera or counts.fields.perCamera) and shape.chance(0.5) then
				pass.once, pass.dispatch = true, { 2, 1, 1 }
			else
				pass.inputs.source = source()
				pass.dispatch = if shape.chance(0.4) then { indirect = shape.pick(buffers).handle } else { values.upTo(3) - 1, 2, 1 }
			end
			return pass
		end
		function kinds.geometry()
			local pass = { kind = "geometry", material = `{name}{shape.upTo(#RENDERS)}` }
			pass.inputs, pass.properties = { source = source() }, { strength = strength() }
			if shape.chance(0.3) then
				pass.mesh = "cube"
				pass.instances = if shape.chance(0.5) then { indirect = shape.pick(buffers).handle } else values.upTo(3) - 1
			else
				pass.geometry = shape.pick { "@geometry.all", "@geometry.opaque", "@geometry.transparent" }
				pass.select = if shape.chance(0.5) then { values.pick { "first", "second", "nobody" } } else nil
			end
			return pass
		end

		local mix = { "plain", "plain", "plain", "same", "pair", "stencil", "boxed", "show", "store", "tally", "geometry" }
		table.move({ "haze", "haze", "chain", "chain", "baked" }, 1, 5, #mix + 1, mix)
		local count = 0
		for _ = 1, 2 + shape.upTo(8) do
			local kind, phase, order = shape.pick(mix), shape.pick(PHASES), shape.pick { 0, 0, 0, -1, 1 }
			local cameras = if shape.chance(0.15) then { shape.pick { "camera0", "camera1" } } else nil
			for _ = 1, if kind == "boxed" then shape.upTo(5) else 1 do
				for _, pass in { kinds[kind]() } do
					if pass.once then
						pass.phase = "beforeScene"
					else
						pass.phase, pass.order, pass.cameras = phase, order, cameras
					end
					count += 1
					pass.name = `{name}{count} {pass.shader or kind}`
					if not table.find(ctx.settings.omit, pass.name) then
						ctx.enqueue(pass)
					end
				end
			end
		end
	end

	local function setup()
		for index, state in RENDERS do
			renderer.material.create({ shader = "grown", render = state }, `{name}{index}`)
		end
	end

	local settings = {
		seed = { type = "int", default = 0 },
		reach = { type = "int", default = 2, description = "Less is a lie" },
		omit = { type = "list", description = "Passes to leave out, to shrink a frame that fails" },
	}
	return { settings = settings, setup = setup, render = render }
end
