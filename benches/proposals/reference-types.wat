;; A call of JavaScript as wasm-bindgen makes it: from a table, and back into one.
(module
  (import "env" "same" (func $same (param externref) (result externref)))
  (table $values 8 externref)
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (table.set $values (i32.const 1) (call $same (table.get $values (i32.and (local.get $n) (i32.const 7)))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
