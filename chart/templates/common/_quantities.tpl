{{/* Takes the units, a quantity and one unit, such as Gi. Prints how many whole ones it holds, up to the largest 32-bit number. */}}
{{- define "nodemill.wholeUnits" }}
  {{- $units := index . 0 }}
  {{- $suffix := regexFind "[A-Za-z]*$" (index . 1) }}
  {{- $amount := mulf (trimSuffix $suffix (index . 1)) (index $units $suffix) }}
  {{- divf $amount (index $units (index . 2)) | floor | minf 2147483647 | int64 }}
{{- end }}
