;; A copy of 24 bytes, then a copy and a fill of 0 to 255.
(module
  (memory 1)
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.and (local.get $n) (i32.const 255)))
      (memory.copy (i32.const 512) (local.get $x) (i32.const 24))
      (memory.copy (i32.const 1024) (i32.const 3) (local.get $x))
      (memory.fill (i32.const 2048) (local.get $n) (local.get $x))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
