(module (func (local exnref) (try_table)))
