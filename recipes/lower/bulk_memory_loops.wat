;; Long ranges on an MVP engine, 32 bytes at a time. The ranges are in bounds and over 32 bytes long.

;; The 32 bytes at the far end are loaded before the loop can overwrite them, and stored after it.
(func $copy_long (param $to i32) (param $from i32) (param $n i32)
  (local $far i32) (local $far_from i32)
  (local.set $n (i32.sub (local.get $n) (i32.const 32)))
  (if (i32.ge_u (i32.sub (local.get $to) (local.get $from)) (i32.add (local.get $n) (i32.const 32)))
    (then
      (local.set $far (i32.add (local.get $to) (local.get $n)))
      (local.set $far_from (i32.add (local.get $from) (local.get $n)))
      (local.get $far) (i64.load align=1 (local.get $far_from))
      (local.get $far) (i64.load offset=8 align=1 (local.get $far_from))
      (local.get $far) (i64.load offset=16 align=1 (local.get $far_from))
      (local.get $far) (i64.load offset=24 align=1 (local.get $far_from))
      (loop $up
        (i64.store align=1 (local.get $to) (i64.load align=1 (local.get $from)))
        (i64.store offset=8 align=1 (local.get $to) (i64.load offset=8 align=1 (local.get $from)))
        (i64.store offset=16 align=1 (local.get $to) (i64.load offset=16 align=1 (local.get $from)))
        (i64.store offset=24 align=1 (local.get $to) (i64.load offset=24 align=1 (local.get $from)))
        (local.set $from (i32.add (local.get $from) (i32.const 32)))
        (br_if $up (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 32))) (local.get $far))))
      i64.store offset=24 align=1
      i64.store offset=16 align=1
      i64.store offset=8 align=1
      i64.store align=1
      (return)))
  (local.set $far (local.get $to))
  (local.get $far) (i64.load align=1 (local.get $from))
  (local.get $far) (i64.load offset=8 align=1 (local.get $from))
  (local.get $far) (i64.load offset=16 align=1 (local.get $from))
  (local.get $far) (i64.load offset=24 align=1 (local.get $from))
  (local.set $to (i32.add (local.get $to) (local.get $n)))
  (local.set $from (i32.add (local.get $from) (local.get $n)))
  (loop $down
    (i64.store offset=24 align=1 (local.get $to) (i64.load offset=24 align=1 (local.get $from)))
    (i64.store offset=16 align=1 (local.get $to) (i64.load offset=16 align=1 (local.get $from)))
    (i64.store offset=8 align=1 (local.get $to) (i64.load offset=8 align=1 (local.get $from)))
    (i64.store align=1 (local.get $to) (i64.load align=1 (local.get $from)))
    (i32.gt_u (i32.sub (local.get $to) (local.get $far)) (i32.const 32))
    (local.set $to (i32.sub (local.get $to) (i32.const 32)))
    (local.set $from (i32.sub (local.get $from) (i32.const 32)))
    (br_if $down))
  i64.store offset=24 align=1
  i64.store offset=16 align=1
  i64.store offset=8 align=1
  i64.store align=1)

;; The caller has filled the first and the last 16 bytes.
(func $fill_long (param $to i32) (param $word i64) (param $n i32)
  (local $far i32)
  (local.set $far (i32.add (local.get $to) (i32.sub (local.get $n) (i32.const 32))))
  (i64.store align=1 (local.get $far) (local.get $word))
  (i64.store offset=8 align=1 (local.get $far) (local.get $word))
  (loop $up
    (i64.store align=1 (local.get $to) (local.get $word))
    (i64.store offset=8 align=1 (local.get $to) (local.get $word))
    (i64.store offset=16 align=1 (local.get $to) (local.get $word))
    (i64.store offset=24 align=1 (local.get $to) (local.get $word))
    (br_if $up (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 32))) (local.get $far)))))
