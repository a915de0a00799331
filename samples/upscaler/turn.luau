--!strict

local function update(ctx: SceneContext)
	for sail = 1, 4 do
		entity(`sail{sail}`):setRotation(0, 0, 45 * sail - 15 * ctx.time)
	end
end

return { update = update }
