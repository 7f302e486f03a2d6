(module (table 0 funcref) (table 0 externref) (func (drop (table.size 1))))
