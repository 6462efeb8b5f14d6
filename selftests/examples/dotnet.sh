# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian has no .NET, so it comes from conda-forge. For scripts that have read lib.sh.

fetch_dotnet()
{
	micromamba create -q -y -r "$CACHE/micromamba" -p "$1/env" --override-channels \
		-c conda-forge dotnet-sdk=8
}

# Builds ./out/Ids.dll, with the SDK's analyzers, and leaves dotnet on the PATH.
build_csharp()
{
	local env

	env=$(cached dotnet-8 fetch_dotnet)/env
	export PATH=$env/lib/dotnet:$PATH DOTNET_CLI_HOME=$PWD DOTNET_NOLOGO=1 \
		DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true \
		DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
	cp "$TOP/userspace/examples/Ids.cs" "$TOP/selftests/examples/Ids.csproj" .
	# It needs no package, so an empty source keeps it off the network.
	mkdir packages
	dotnet build --source packages --disable-build-servers -v quiet -clp:NoSummary -o out
}
