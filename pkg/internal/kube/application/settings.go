package application

// SettingsName is that of the ConfigMap with Argo CD's settings.
const SettingsName = "argocd-cm"

// IsSettings reports whether an object is that ConfigMap.
func IsSettings(kind, name string) bool { return kind == "ConfigMap" && name == SettingsName }
