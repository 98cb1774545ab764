"""What every topic shares: tables' schemas, the genome, samples, profiles, segments and small statistics."""
