<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>locksim</groupId>
    <artifactId>drivers</artifactId>
    <version>1</version>
  </parent>
  <artifactId>redisson</artifactId>

  <properties>
    <redisson.version>4.8.0</redisson.version>
    <folder>redisson-${redisson.version}</folder>
  </properties>

  <dependencies>
    <dependency>
      <groupId>locksim</groupId>
      <artifactId>protocol</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>${redisson.version}</version>
    </dependency>
  </dependencies>
</project>
