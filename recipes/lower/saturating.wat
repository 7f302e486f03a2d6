;; Saturating conversions. Every comparison with NaN is false, which makes its result 0.

(func (export "i32_s") (param $x f64) (result i32)
  (if (f64.lt (f64.abs (local.get $x)) (f64.const 0x1p31))
    (then (return (i32.trunc_f64_s (local.get $x)))))
  (select (i32.const 0x7fffffff)
    (select (i32.const 0x80000000) (i32.const 0) (f64.lt (local.get $x) (f64.const 0)))
    (f64.gt (local.get $x) (f64.const 0))))

(func (export "i32_u") (param $x f64) (result i32)
  (if (i32.and (f64.ge (local.get $x) (f64.const 0)) (f64.lt (local.get $x) (f64.const 0x1p32)))
    (then (return (i32.trunc_f64_u (local.get $x)))))
  (select (i32.const -1) (i32.const 0) (f64.gt (local.get $x) (f64.const 0))))

(func (export "i64_s") (param $x f64) (result i64)
  (if (f64.lt (f64.abs (local.get $x)) (f64.const 0x1p63))
    (then (return (i64.trunc_f64_s (local.get $x)))))
  (select (i64.const 0x7fffffffffffffff)
    (select (i64.const 0x8000000000000000) (i64.const 0) (f64.lt (local.get $x) (f64.const 0)))
    (f64.gt (local.get $x) (f64.const 0))))

(func (export "i64_u") (param $x f64) (result i64)
  (if (i32.and (f64.ge (local.get $x) (f64.const 0)) (f64.lt (local.get $x) (f64.const 0x1p64)))
    (then (return (i64.trunc_f64_u (local.get $x)))))
  (select (i64.const -1) (i64.const 0) (f64.gt (local.get $x) (f64.const 0))))
