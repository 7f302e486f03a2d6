;; memory.copy and memory.fill for any length. Ranges of over 32 bytes go to $copy_long and $fill_long.
;;
;; A range is checked by touching its last byte, since memory.size is a slow call on old engines.
;; Short ranges are covered by overlapping words: all are loaded first, and the highest is stored
;; first, so a trap comes before any write.

(memory 1)

(func $trap (drop (i32.load (i32.const -1))))

;; An empty range may start at the very end of memory.
(func $check_empty (param $at i32)
  (if (local.get $at) (then (drop (i32.load8_u (i32.sub (local.get $at) (i32.const 1)))))))

(func (export "copy") (param $to i32) (param $from i32) (param $n i32)
  (local $to_last i32) (local $from_last i32)
  (if (i32.eqz (local.get $n))
    (then (call $check_empty (local.get $to)) (call $check_empty (local.get $from)) (return)))
  (local.set $to_last (i32.add (local.get $to) (i32.sub (local.get $n) (i32.const 1))))
  (local.set $from_last (i32.add (local.get $from) (i32.sub (local.get $n) (i32.const 1))))
  (if (i32.or (i32.lt_u (local.get $to_last) (local.get $to)) (i32.lt_u (local.get $from_last) (local.get $from)))
    (then (call $trap)))
  (if (i32.lt_u (local.get $n) (i32.const 8))
    (then
      (if (i32.lt_u (local.get $n) (i32.const 4))
        (then
          (local.set $n (i32.shr_u (local.get $n) (i32.const 1)))
          (local.get $to) (i32.load8_u (local.get $from))
          (i32.add (local.get $to) (local.get $n)) (i32.load8_u (i32.add (local.get $from) (local.get $n)))
          (i32.store8 (local.get $to_last) (i32.load8_u (local.get $from_last)))
          i32.store8
          i32.store8
          (return)))
      (local.get $to) (i32.load align=1 (local.get $from))
      (i32.store align=1 (i32.sub (local.get $to_last) (i32.const 3))
        (i32.load align=1 (i32.sub (local.get $from_last) (i32.const 3))))
      i32.store align=1
      (return)))
  (if (i32.le_u (local.get $n) (i32.const 16))
    (then
      (local.get $to) (i64.load align=1 (local.get $from))
      (i64.store align=1 (i32.sub (local.get $to_last) (i32.const 7))
        (i64.load align=1 (i32.sub (local.get $from_last) (i32.const 7))))
      i64.store align=1
      (return)))
  (if (i32.le_u (local.get $n) (i32.const 32))
    (then
      (local.set $to_last (i32.sub (local.get $to_last) (i32.const 15)))
      (local.set $from_last (i32.sub (local.get $from_last) (i32.const 15)))
      (local.get $to) (i64.load align=1 (local.get $from))
      (local.get $to) (i64.load offset=8 align=1 (local.get $from))
      (local.get $to_last) (i64.load align=1 (local.get $from_last))
      (i64.store offset=8 align=1 (local.get $to_last) (i64.load offset=8 align=1 (local.get $from_last)))
      i64.store align=1
      i64.store offset=8 align=1
      i64.store align=1
      (return)))
  (drop (i32.load8_u (local.get $to_last)))
  (drop (i32.load8_u (local.get $from_last)))
  (call $copy_long (local.get $to) (local.get $from) (local.get $n)))

(func (export "fill") (param $to i32) (param $byte i32) (param $n i32)
  (local $last i32) (local $word i64)
  (if (i32.eqz (local.get $n)) (then (call $check_empty (local.get $to)) (return)))
  (local.set $last (i32.add (local.get $to) (i32.sub (local.get $n) (i32.const 1))))
  (if (i32.lt_u (local.get $last) (local.get $to)) (then (call $trap)))
  (i32.store8 (local.get $last) (local.get $byte))
  (if (i32.lt_u (local.get $n) (i32.const 4))
    (then
      (i32.store8 (i32.add (local.get $to) (i32.shr_u (local.get $n) (i32.const 1))) (local.get $byte))
      (i32.store8 (local.get $to) (local.get $byte))
      (return)))
  (local.set $word
    (i64.mul (i64.extend_i32_u (i32.and (local.get $byte) (i32.const 0xff))) (i64.const 0x0101010101010101)))
  (if (i32.lt_u (local.get $n) (i32.const 8))
    (then
      (i64.store32 align=1 (local.get $to) (local.get $word))
      (i64.store32 align=1 (i32.sub (local.get $last) (i32.const 3)) (local.get $word))
      (return)))
  (i64.store align=1 (local.get $to) (local.get $word))
  (i64.store align=1 (i32.sub (local.get $last) (i32.const 7)) (local.get $word))
  (br_if 0 (i32.le_u (local.get $n) (i32.const 16)))
  (i64.store offset=8 align=1 (local.get $to) (local.get $word))
  (i64.store align=1 (i32.sub (local.get $last) (i32.const 15)) (local.get $word))
  (br_if 0 (i32.le_u (local.get $n) (i32.const 32)))
  (call $fill_long (local.get $to) (local.get $word) (local.get $n)))
