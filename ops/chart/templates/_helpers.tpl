{{/* Short enough for "-reader" and a StatefulSet's revision to fit in a label. */}}
{{- define "poolbook.name" -}}
{{- $name := contains "poolbook" .Release.Name | ternary .Release.Name (printf "%s-poolbook" .Release.Name) -}}
{{- if gt (len $name) 45 }}{{ $name = printf "%s-%s" (trunc 36 $name) (sha256sum $name | trunc 8) }}{{ end -}}
{{- $name | replace "." "-" -}}
{{- end }}

{{/* For what stands outside the release's namespace, where two releases of one name would meet. */}}
{{- define "poolbook.globalName" -}}
{{ include "poolbook.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "poolbook.selector" -}}
app.kubernetes.io/name: poolbook
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "poolbook.labels" -}}
{{ include "poolbook.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "poolbook.scheme" -}}
{{ empty .Values.tlsSecret | ternary "http" "https" }}
{{- end }}

{{/* The sets of pods, by component: recorders, of which one writes, and readers if there are any. */}}
{{- define "poolbook.sets" -}}
{{- $name := include "poolbook.name" . -}}
{{- $recorders := pick .Values "replicas" "config" "env" "serviceAccount" "resources" "updateStrategy" -}}
{{- $sets := dict "recorder" (merge (dict "name" $name "credentialsSecret" .Values.bucket.credentialsSecret) $recorders) -}}
{{- if .Values.readers.replicas -}}
{{- $_ := set $sets "reader" (merge (dict "name" (printf "%s-reader" $name) "updateStrategy" "RollingUpdate") .Values.readers) -}}
{{- end -}}
{{- toYaml $sets -}}
{{- end }}
