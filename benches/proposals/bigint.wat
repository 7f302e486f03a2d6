;; A call of JavaScript with an i64 each way.
(module
  (import "env" "same" (func $same (param i64) (result i64)))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.add (local.get $x) (i32.wrap_i64 (call $same (i64.extend_i32_u (local.get $n))))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
