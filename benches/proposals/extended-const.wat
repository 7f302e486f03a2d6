;; A read of a global that is computed from an import.
(module
  (import "env" "base" (global $base i32))
  (global $end i32 (i32.add (global.get $base) (i32.const 8)))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.add (i32.mul (local.get $x) (i32.const 31)) (global.get $end)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
