--!strict
-- Thin glass that blends without sorting, and solid glass that bends the picture behind it.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 2, description = "How far light bends" },
	panes = { type = "list", description = "Ids of the transparent entities that blend in any order" },
	solids = { type = "list", description = "Materials that use this feature's `solid` shader" },
}

local linked: { [string]: any }? = nil

-- The host draws the solids. Their materials read the picture as it is before that pass, with the panes in it.
local function link(materials: { string }, strength: number)
	for _, key in materials do
		renderer.material.setProperty(key, "strength", strength)
		renderer.material.setTexture(key, "behind", if strength > 0 then "@scene.shaded" else nil)
		renderer.material.setTexture(key, "depth", if strength > 0 then "@scene.depth" else nil)
	end
end

local function unlink()
	link(if linked then linked.solids else {}, 0)
end

local function render(ctx: Context)
	local s = ctx.settings
	if linked ~= s then
		unlink()
		link(s.solids, s.strength)
		linked = s
	end
	if s.strength == 0 then
		return
	end

	-- Weighted blending, after McGuire and Bavoil: a sum and a product come out the same in any order.
	local sum = ctx.target { name = "sum" }
	local showing = ctx.target { name = "showing", format = "r16float", clear = 1 }
	ctx.enqueue {
		kind = "geometry",
		phase = "afterLighting",
		order = 100,
		name = "panes",
		geometry = "@geometry.transparent",
		select = s.panes,
		claim = true,
		material = "@own",
		finish = "weigh",
		render = { depthWrite = false },
		outputs = { { target = sum, blend = "additive" }, { target = showing, blend = "multiply" } },
	}
	ctx.enqueue {
		kind = "fragment",
		phase = "afterLighting",
		order = 100,
		shader = "average",
		bounds = { entities = s.panes },
		inputs = { sum = sum, showing = showing },
		outputs = { { target = "@scene.shaded", blend = "alpha" } },
	}
end

return { settings = settings, render = render, teardown = unlink }
