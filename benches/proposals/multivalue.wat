;; A call that returns two values.
(module
  (func $pair (param i32 i32) (result i32 i32) (i32.mul (local.get 0) (i32.const 31)) (local.get 1))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.add (call $pair (local.get $x) (local.get $n))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
