;; Valid everywhere. The call throws where an i64 cannot cross the boundary.
(module (func (export "f") (result i64) (i64.const 0)))
