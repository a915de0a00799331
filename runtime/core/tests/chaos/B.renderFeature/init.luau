return require("./chaos")("B")
