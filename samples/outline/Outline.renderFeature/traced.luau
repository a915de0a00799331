--!strict
-- The line traced from `@scene.entity`, for a host that lists no objects to draw again.

-- How many entities one `pick` pass takes.
local BATCH = 64

local function draw(ctx: Context, shader: string, output: Output, inputs: { [string]: Resource }, values: { [string]: any })
	ctx.enqueue {
		kind = "fragment",
		phase = "afterTransparent",
		order = 30,
		shader = shader,
		inputs = inputs,
		properties = values,
		outputs = { output },
	}
end

-- The entity in each pixel, or 0 where that is not selected.
local function pick(ctx: Context, selection: { string }): Target | Channel
	if #selection == 0 then
		return "@scene.entity"
	end
	local picked = ctx.target { name = "picked", format = "r32uint" }
	for first = 1, #selection, BATCH do
		local wanted, count = table.create(BATCH, 0), math.min(BATCH, #selection - first + 1)
		for index = 1, count do
			wanted[index] = ctx.entityValue(selection[first + index - 1]) or 0
		end
		draw(ctx, "pick", { target = picked }, { entities = "@scene.entity" }, { wanted = wanted, count = count })
	end
	return picked
end

-- Finds the distance to the selection along each row, and then across the rows.
return function(ctx: Context, color: { number })
	local s = ctx.settings
	local picked, contours = pick(ctx, s.select), s.style == "contours"
	-- A contour lies on both sides of an edge.
	local width = if contours then (s.width - 1) / 2 else s.width
	local radius = math.ceil(width)
	local across = ctx.target { name = "across", format = "r8uint" }
	local near: Part = { target = picked, reach = radius + 1 }
	draw(ctx, "across", { target = across }, { picked = near }, { radius = radius, contours = contours })
	draw(
		ctx,
		"ring",
		{ target = "@scene.shaded", blend = "alpha" },
		{ across = { target = across, reach = radius } },
		{ color = color, width = width, contours = contours }
	)
end
