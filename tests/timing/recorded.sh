#!/bin/sh
# recorded.sh RECORDING PERCENT HEDDLE PROGRAM KERNELS...
#
# Profiles kernels of one of bench/model's suites. Their cycles must be within PERCENT of the
# recording's, and their counts of instructions, requests and sectors equal to its. A recording
# of counts alone may leave some out.
set -eu
recording=$1 percent=$2 heddle=$3 program=$4
shift 4
cycles=sm__cycles_elapsed.max
counts=$(head -n 1 "$recording" | tr '\t' '\n' |
    grep -E 'inst_executed|^l1tex__t_(requests|sectors)_pipe_lsu' | paste -sd,)
"$heddle" profile --csv --print-units base --metrics "$cycles,$counts" "$program" "$@" |
    awk -v cycles=$cycles -v percent="$percent" -v wanted=$# '
    FILENAME != "-" && FNR == 1 { split($0, metrics, "\t"); is_timed = index($0, cycles); next }
    FILENAME != "-" { for (i = split($0, row, "\t"); i > 1; i--) real[row[1], metrics[i]] = row[i] }
    FILENAME == "-" && $1 == "launch" { kernels[launches++] = $2 }
    FILENAME == "-" && /^"[0-9]/ {
        last = split(substr($0, 2), row, "\",\"")
        gsub(/[",]/, "", row[last])
        modelled[row[1], row[last - 2]] = row[last]
    }
    END {
        for (key in modelled) {
            split(key, parts, SUBSEP)
            expected = real[kernels[parts[1]], parts[2]]
            slack = parts[2] == cycles ? expected * percent / 100 : 0
            timed += parts[2] == cycles
            is_left_out = !is_timed && expected == "" && parts[2] !~ /inst_executed/
            if (!is_left_out && (modelled[key] - expected) ^ 2 > slack ^ 2) {
                print kernels[parts[1]] ":", parts[2], "is", modelled[key], "and not", expected
                failed = 1
            }
        }
        if (timed != wanted) {
            print timed + 0, "of", wanted, "kernels were profiled"
        }
        exit failed || timed != wanted
    }' "$recording" -
