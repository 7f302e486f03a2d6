(module (tag) (func try throw 0 catch_all end))
