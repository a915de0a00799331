# Where the author's arguments start, in words.
first: { type: uint }
# The mesh's index count for a draw; 0 for a dispatch.
indices: { type: uint }
most_groups: { type: uint, count: 3 }
# The pass's tag and its camera, to find the count again when the frame has finished.
label: { type: uint, count: 3 }
asked: { type: buffer, element: u32 }
checked: { type: buffer, element: u32, access: read_write }
counted: { type: buffer, element: u32, access: read_write }
