--!strict

local function update(ctx: SceneContext)
	for spoke = 1, 6 do
		entity(`spoke{spoke}`):setRotation(0, 0, 30 * spoke - 25 * ctx.time)
	end
end

return { update = update }
