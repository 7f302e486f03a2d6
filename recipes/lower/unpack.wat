;; Spreads packed data out over memory, last run first. See src/lower/packing.rs.

(memory 1)

;; Reads and clears a LEB128 number. Returns it in the low half, and the next address in the high half.
(func $read (param $at i32) (result i64)
  (local $value i32) (local $shift i32) (local $byte i32)
  (loop $more
    (local.set $byte (i32.load8_u (local.get $at)))
    (i32.store8 (local.get $at) (i32.const 0))
    (local.set $at (i32.add (local.get $at) (i32.const 1)))
    (local.set $value (i32.or (local.get $value) (i32.shl (i32.and (local.get $byte) (i32.const 127)) (local.get $shift))))
    (local.set $shift (i32.add (local.get $shift) (i32.const 7)))
    (br_if $more (i32.gt_u (local.get $byte) (i32.const 127))))
  (i64.or (i64.extend_i32_u (local.get $value)) (i64.shl (i64.extend_i32_u (local.get $at)) (i64.const 32))))

;; $from and $to are the ends of the packed and the unpacked data. Each byte is cleared as it is read.
(func (export "unpack") (param $from i32) (param $to i32) (param $list i32)
  (local $read i64) (local $n i32) (local $word i64)
  (loop $runs
    (local.set $n (i32.wrap_i64 (local.tee $read (call $read (local.get $list)))))
    (block $words_done
      (loop $words
        (br_if $words_done (i32.lt_u (local.get $n) (i32.const 8)))
        (local.set $n (i32.sub (local.get $n) (i32.const 8)))
        (local.set $word (i64.load align=1 (local.tee $from (i32.sub (local.get $from) (i32.const 8)))))
        (i64.store align=1 (local.get $from) (i64.const 0))
        (i64.store align=1 (local.tee $to (i32.sub (local.get $to) (i32.const 8))) (local.get $word))
        (br $words)))
    (block $bytes_done
      (loop $bytes
        (br_if $bytes_done (i32.eqz (local.get $n)))
        (local.set $n (i32.sub (local.get $n) (i32.const 1)))
        (local.set $word (i64.load8_u (local.tee $from (i32.sub (local.get $from) (i32.const 1)))))
        (i32.store8 (local.get $from) (i32.const 0))
        (i64.store8 (local.tee $to (i32.sub (local.get $to) (i32.const 1))) (local.get $word))
        (br $bytes)))
    (local.set $read (call $read (i32.wrap_i64 (i64.shr_u (local.get $read) (i64.const 32)))))
    (local.set $list (i32.wrap_i64 (i64.shr_u (local.get $read) (i64.const 32))))
    ;; The first run is in place once the two ends meet.
    (br_if $runs (i32.ne (local.get $from) (local.tee $to (i32.sub (local.get $to) (i32.wrap_i64 (local.get $read))))))))
