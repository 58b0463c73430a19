package settings

import "strings"

// Instead says what to do in place of a flag of AICR's that aicr lacks.
func Instead(flag string) (remedy string, isAICRs bool) {
	for _, lacked := range []struct{ flags, remedy string }{
		{
			"attest certificate-identity-regexp identity-token oidc-device-flow fulcio-url rekor-url signing-config signing-key tlog-upload yes assume-yes",
			"sign the commit that holds the bundle, or its checksums.txt with cosign sign-blob",
		},
		{"image-refs", "with -o oci://HOST/REPO:TAG the digest is printed, so redirect standard output to the file"},
		{"insecure-tls", "trust the server's certificate with --ca-file, or use --plain-http"},
		{"kubeconfig k", "save the recipe to a file with kubectl; only aicr status and aicr snapshot ask a cluster"},
		{"dynamic", "set the value with --set or --values, or for each cluster in a site file"},
		{"serial", "leave it out: components are deployed one at a time, unless you pass --parallel"},
		{"split", "make one bundle for each part, and leave the others out with --set COMPONENT:enabled=false"},
		{"external-only", "leave it out: aicr has no built-in catalogue, and reads only --data"},
		{"chart-name fleet-", "use --deployer argocd or helm"},
		{"flux-oci-source-name", "commit the bundle to Git, where --deployer flux has Flux read it"},
		{"terraform-", "use --deployer argocd-terraform, which writes a module without a provider block"},
		{"snapshot s criteria c", "give the criteria with --service, --accelerator, --intent, --os and --platform, or in a settings file with --config"},
		{"criteria-strict", "leave it out: --data alone decides which values a criterion can have"},
		{"require-evidence artifacts inherit-from", "resolve the recipe with AICR, and pass it to aicr bundle --recipe"},
		{"slurm-accounting-mode runtime-inventory gke-tcpxo-interfaces", "pass a recipe that AICR resolved with it to aicr bundle --recipe, or set the values with --set"},
		{"debug log-json", "leave it out: aicr keeps no log, and aicr explain shows where a value comes from"},
	} {
		for name := range strings.FieldsSeq(lacked.flags) {
			if name == flag || (strings.HasSuffix(name, "-") && strings.HasPrefix(flag, name)) {
				return lacked.remedy, true
			}
		}
	}
	return "", false
}

// insteadOfDeployerKey names the flag that --set deployer:key is an older spelling of.
func insteadOfDeployerKey(key string) string {
	for _, r := range table() {
		if r.key == "bundle.deployment.argocd."+key {
			return "use --" + r.flag + ", or spec." + r.key + " in the settings file"
		}
	}
	return "use the --argocd- flags"
}
