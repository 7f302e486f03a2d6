;; A call inside a handler. It could throw, and does not.
(module
  (tag $error (param i32))
  (func $step (param i32 i32) (result i32)
    (if (i32.eqz (local.get 1)) (then (throw $error (local.get 0))))
    (i32.add (i32.mul (local.get 0) (i32.const 31)) (local.get 1)))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      try (result i32) (call $step (local.get $x) (local.get $n)) catch $error end
      (local.set $x)
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
