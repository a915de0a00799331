exposure: { type: texture, filter: nearest }
reading: { type: buffer, element: vec4f, access: read_write }
