#pragma once

#include <optional>
#include <string>

#include "common/command_line.h"
#include "replica/bucket.h"

namespace poolbook {

// `--bucket`, for a command that works on one without a server.
struct BucketFlag {
  std::optional<std::string> url;
  bool use_instance_metadata = false;

  Flag add_to(Command& command) {
    const Flag bucket = command.flag("--bucket", "s3://BUCKET/PREFIX", url, "A log in a bucket");
    command
        .toggle("--aws-instance-metadata", use_instance_metadata,
                "With --bucket: take the EC2 instance's role if there are no other credentials")
        .needs(bucket);
    return bucket;
  }

  // Throws UsageError.
  [[nodiscard]] BucketOptions options() const {
    BucketOptions options{.use_instance_metadata = use_instance_metadata};
    check_flags([&] { options.location = aws::S3Location::parse(*url); });
    return options;
  }
};

}  // namespace poolbook
