(module (memory 0) (func (memory.copy (i32.const 0) (i32.const 0) (i32.const 0))))
