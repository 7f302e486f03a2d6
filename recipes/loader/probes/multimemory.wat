(module (memory 0) (memory 0))
