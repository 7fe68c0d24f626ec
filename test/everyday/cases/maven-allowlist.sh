# Maven downloads from a repository that is on the allowlist.
# modes: guard
# needs: openssl mvn keytool
hosts repo.maven.test && trust_in_java
name='<groupId>t</groupId><artifactId>base</artifactId><version>1</version>' start='<project><modelVersion>4.0.0</modelVersion>'
echo "$start$name<packaging>pom</packaging></project>" >"$W/pom"
repository='<repository><id>central</id><url>https://repo.maven.test</url></repository>'
echo "$start<parent>$name</parent><artifactId>app</artifactId><repositories>$repository</repositories></project>" >pom.xml
serve '(request, reply) => request.url.endsWith(".pom") ? reply.end(read("pom")) : reply.writeHead(404).end()'
HOW+=(--allow-host repo.maven.test)
out=$(eg mvn -B validate 2>&1) || fail "$(grep -m1 ERROR <<<"$out")"
