;; Long ranges on an engine that has the instructions. The ranges are in bounds.

(func $copy_long (param $to i32) (param $from i32) (param $n i32)
  (memory.copy (local.get $to) (local.get $from) (local.get $n)))

(func $fill_long (param $to i32) (param $word i64) (param $n i32)
  (memory.fill (local.get $to) (i32.wrap_i64 (local.get $word)) (local.get $n)))
