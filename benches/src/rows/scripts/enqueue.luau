--!strict
-- Builds the table of each pass, and either enqueues it or only keeps it.

local kept: { any } = { false }

local function chain(ctx: Context, passes: number, enqueue: boolean)
	local source, target = ctx.target { name = "even" }, ctx.target { name = "odd" }
	for index = 1, passes do
		local pass: any = {
			kind = "fragment",
			shader = "link",
			phase = "afterLighting",
			properties = { gain = index + ctx.time },
			inputs = { source = source },
			outputs = { { target = target } },
		}
		if enqueue then
			ctx.enqueue(pass)
		else
			kept[1] = pass
		end
		source, target = target, source
	end
end

local function decals(ctx: Context, passes: number, enqueue: boolean)
	for index = 1, passes do
		local x = index + ctx.time
		local pass: any = {
			kind = "fragment",
			shader = "decal",
			phase = "afterOpaque",
			properties = { color = { x, 0.5, 0.25, 1 } },
			outputs = { { target = "@scene.shaded", blend = "alpha" } },
			bounds = { min = { x, 0, -1 }, max = { x + 1, 1, 1 } },
		}
		if enqueue then
			ctx.enqueue(pass)
		else
			kept[1] = pass
		end
	end
end

local names: { string } = {}

local function named(ctx: Context, passes: number, enqueue: boolean)
	for index = #names + 1, passes do
		names[index] = `decal {index}`
	end
	for index = 1, passes do
		local x = index + ctx.time
		local pass: any = {
			kind = "fragment",
			shader = "decal",
			phase = "afterOpaque",
			name = names[index],
			properties = { color = { x, 0.5, 0.25, 1 } },
			outputs = { { target = "@scene.shaded", blend = "alpha" } },
			bounds = { min = { x, 0, -1 }, max = { x + 1, 1, 1 } },
		}
		if enqueue then
			ctx.enqueue(pass)
		else
			kept[1] = pass
		end
	end
end

local workloads: { [string]: (Context, number, boolean) -> () } = { chain = chain, decals = decals, named = named }

return {
	settings = {
		workload = { type = "string", default = "decals", options = { "chain", "decals", "named" } },
		passes = { type = "int", default = 1 },
		enqueue = { type = "bool", default = true },
	},
	render = function(ctx: Context)
		workloads[ctx.settings.workload](ctx, ctx.settings.passes, ctx.settings.enqueue)
	end,
}
