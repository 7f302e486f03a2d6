;; One saturating conversion in a chain of arithmetic.
(module
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.xor (local.get $x)
        (i32.trunc_sat_f64_s (f64.mul (f64.convert_i32_s (local.get $n)) (f64.const 1.5)))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
