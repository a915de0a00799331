return require("./chaos")("C")
