--!strict
-- Gives editors the type of `require("@modules/material_schema")`. The module itself is built into Framewright.

return ({} :: any) :: MaterialSchema
