;; A throw, caught by the caller.
(module
  (tag $error (param i32))
  (func $fail (param i32) (result i32) (throw $error (local.get 0)))
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (block $caught (result i32) (try_table (result i32) (catch $error $caught) (call $fail (local.get $n)))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
