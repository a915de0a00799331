return require("./chaos")("A")
