;; A multiply and add over four floats in memory.
(module
  (memory 1)
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.and (i32.shl (local.get $n) (i32.const 4)) (i32.const 4095)))
      (v128.store (local.get $x)
        (f32x4.add (f32x4.mul (v128.load (local.get $x)) (v128.const f32x4 0.5 0.5 0.5 0.5)) (v128.const f32x4 1 2 3 4)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
