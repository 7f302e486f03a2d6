;; Two functions that call each other sixteen times.
(module
  (func $ping (param i32 i32) (result i32)
    (if (i32.eqz (local.get 1)) (then (return (local.get 0))))
    (return_call $pong (i32.mul (local.get 0) (i32.const 31)) (local.get 1)))
  (func $pong (param i32 i32) (result i32)
    (return_call $ping (i32.add (local.get 0) (local.get 1)) (i32.sub (local.get 1) (i32.const 1))))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (call $ping (local.get $x) (i32.const 8)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
