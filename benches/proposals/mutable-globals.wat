;; A read and a write of an imported global.
(module
  (import "env" "counter" (global $counter (mut i32)))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (global.set $counter (i32.add (global.get $counter) (local.get $n)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
